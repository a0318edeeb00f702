"""Ask and tell, for a pool and for a stream."""

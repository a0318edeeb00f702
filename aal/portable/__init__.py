"""A trained model as one ONNX file, which needs nothing but ONNX Runtime."""

"""Why a person labels: for a model, to find one class, or to finish a file. Each goal knows when it is met."""

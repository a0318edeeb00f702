# A sentence-transformers model, by name or folder, and no word features.
_target_: aal.features.encoder.Encoder
name: intfloat/e5-small-v2
prefix: null  # What goes before each text. With null, the model's own prompt.
max_tokens: 256
quick: true  # On a CPU: 8-bit weights, under ONNX Runtime.
descriptions: {}  # A sentence on each class, to start from: +features.descriptions.spam='An advertisement'

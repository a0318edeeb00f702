# A sentence-transformers model, by name or folder. It needs aal[encoder].
_target_: aal.features.encoder.Encoder
name: intfloat/e5-small-v2
prefix: "query: "  # E5 models expect this before each text. For most others, make it empty.
max_tokens: 256
descriptions: {}  # A sentence on each class, to start from: +features.descriptions.spam='An advertisement'

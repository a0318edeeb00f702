# A sentence encoder together with the pool's own words. Without the encoder, the words go on alone.
_target_: aal.features.pretrained.Pretrained
name: intfloat/e5-small-v2  # Any sentence-transformers model, by name or folder.
prefix: null  # What goes before each text. With null, the model's own prompt.
max_tokens: 128  # Of a longer document it reads both ends.
quick: true  # On a CPU: 8-bit weights, under ONNX Runtime.
head_start: 120  # The seconds of encoding that a prediction may take beyond the person's own.
# The rest are those of features=lsa.
dimensions: 200
longest: 2
terms: 50000
short: 25
stemmer: porter

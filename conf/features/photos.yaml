# A pretrained image model. A photo is encoded when it is first needed, and kept in the cache.
_target_: aal.features.photos.PhotoEncoder
name: facebook/dinov2-small  # An image model for the transformers library, by name or folder.
pixels: 154  # The side of the square that a photo is shrunk to.

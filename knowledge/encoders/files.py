"""The names of the files in a checkpoint, and in the folder that it is converted to."""

CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
CLASSIFIER_FILE = "classifier.npz"
TOKENIZER_FILE = "tokenizer.json"

# The strong classifier: all that detection needs of a model.

std_msgs/Header header

# Frames learned with the target, and without it.
uint64 positives
uint64 negatives

# Read it with mil_hand_detection.learning.classifier.Classifier.from_bytes.
uint8[] classifier

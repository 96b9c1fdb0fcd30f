# Whether a frame shows the target.

# The header of the image that is labelled. With no stamp, the label is about what the camera
# sees now, and holds for the trainer's label_hold seconds or until the next such label.
std_msgs/Header header

bool present
# If true, `present` says nothing.
bool unsure

# Optional: the self-labeller's coarse map of the whole image, row by row.
uint32 region_width
uint8[] region

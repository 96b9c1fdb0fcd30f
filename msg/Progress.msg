# What a node has finished. A replay waits for these, so that no frame is dropped.

# The node can take frames.
uint8 READY=0
# It has finished the frame with this stamp.
uint8 FRAME=1
# The trainer has had this frame's label.
uint8 LABEL=2
# This frame is broken, and will go no further.
uint8 BROKEN=3
uint8 kind

# The node's full name.
string node
builtin_interfaces/Time stamp
# With READY: how many of this package's nodes it has discovered, itself included.
uint32 discovered

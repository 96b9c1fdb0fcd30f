"""Online multiple instance learning of a robot's own hand (Ciliberto et al., IROS 2011)."""

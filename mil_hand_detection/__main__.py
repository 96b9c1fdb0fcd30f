"""`python -m mil_hand_detection` is `mil-hand`."""

from mil_hand_detection.cli import main

if __name__ == "__main__":
    main()

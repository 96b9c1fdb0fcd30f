# These import launch, and are run by test_launch_files.py.
collect_ignore_glob = ["*_launch.py", "launch_support.py"]

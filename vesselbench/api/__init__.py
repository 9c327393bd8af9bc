"""The Python calls under the commands. Each returns data and prints nothing."""

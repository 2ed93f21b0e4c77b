"""What patch releases changed on the CPU, outside the subjects of the other families."""

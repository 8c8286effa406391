"""The parts of charts that the views of graphs and of continuous worlds paint alike."""

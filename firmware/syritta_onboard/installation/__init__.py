"""The robot's side of `syritta deploy`. docs/deploy.md shows the folder that it keeps."""

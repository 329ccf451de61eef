"""Case files: JSON, and web-platform-tests as it is published."""

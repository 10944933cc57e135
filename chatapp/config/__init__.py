"""Reading the settings. Every mistake gets a message that names its setting."""

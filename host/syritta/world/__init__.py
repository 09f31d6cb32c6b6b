"""The one world model, shared by the batch simulator and the device emulators."""

"""Ways to translate a text into English."""

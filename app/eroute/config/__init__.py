"""eroute.yaml and the environment."""

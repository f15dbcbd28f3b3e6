"""One folder for each way of turning a photo into a scene."""

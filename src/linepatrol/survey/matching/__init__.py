"""Finding out which sightings are one string, and which one defect, from where the cameras were."""

"""Why a detector reported a box: heat maps, and pseudo point clouds."""

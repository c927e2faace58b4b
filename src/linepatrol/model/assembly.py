"""Joining the graphs of a network that linepatrol trained into a detector."""

from collections.abc import Mapping

from linepatrol.core.classes import Classes
from linepatrol.inference.diffusion import diffusion_network
from linepatrol.inference.looks import OneLook, TwoLooks
from linepatrol.inference.network import Runner, dense_network, with_half_turn
from linepatrol.inference.proposals import proposal_network
from linepatrol.inference.strips import StripLooks
from linepatrol.model.architecture import Dense, Diffusion, Following, Proposals
from linepatrol.recipes.schema import Looks

OwnArchitecture = Dense | Following | Diffusion | Proposals
OwnLooks = OneLook | TwoLooks | StripLooks


def build_detector(
    architecture: OwnArchitecture,
    graphs: Mapping[str, Runner],
    classes: Classes,
    looks: Looks,
    least: float = 0.1,
) -> OwnLooks:
    """Validation passes torch graphs, so it scores the same detector that `inspect` runs.

    `least` is the score from which a string is reported, and so must have been searched.
    """
    if isinstance(architecture, Following):
        return StripLooks(graphs["detector"], classes, looks, architecture.strips, least)
    looks = looks.model_copy(update={"zoom_score": min(looks.zoom_score, least)})
    names, closer = classes.names, None
    match architecture:
        case Dense():
            network = dense_network(graphs["detector"], names)
            if looks.half_turn:
                closer = dense_network(with_half_turn(graphs["detector"]), names)
        case Diffusion():
            network = diffusion_network(
                graphs["encoder"], graphs["decoder"], names, architecture.sampling
            )
        case Proposals():
            network = proposal_network(graphs["encoder"], graphs["decoder"], names)
    if not looks.max_strings:
        return OneLook(network, looks.size)
    return TwoLooks(network, classes, looks, closer)

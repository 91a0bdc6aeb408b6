"""The network with its discrete latents: the losses of stages 1 and 2.1, and the likelihood of a reply."""

import math

import torch
from torch import nn
from torch.nn import functional

from training.plato.attention import Memory
from training.plato.layouts import Layout, Strip
from training.plato.network import Network

TEMPERATURE = 0.67
DOUBT_WEIGHT = 0.2


class Speaker(nn.Module):
    def __init__(self, network: Network, latents: int) -> None:
        super().__init__()
        self.network, width = network, network.width
        self.latents = nn.Parameter(torch.randn(latents, width) * network.spread)
        self.recogniser = nn.Sequential(nn.LayerNorm(width, elementwise_affine=False), nn.Linear(width, latents))
        self.bag = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))

    def plain_loss(self, layout: Layout) -> torch.Tensor:
        strip = layout.plain()
        return self.network.surprise(self.network(strip)[0], strip.scored, strip.targets).sum()

    def recognise(self, layout: Layout) -> tuple[torch.Tensor, Memory]:
        """The posterior logits of each reply's latent."""
        states, memory = self.network.summarise(layout.recognition())
        return self.recogniser(states).float(), memory

    def latent_losses(self, layout: Layout) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The summed likelihood and bag-of-words losses under a sample of the posterior, and that posterior."""
        network, strip = self.network, layout.generation()
        posterior, memory = self.recognise(layout)
        states, _ = network(strip, functional.gumbel_softmax(posterior, TEMPERATURE) @ self.latents, memory)
        bags = network.logits(self.bag(network.pick(states, strip.slots))).log_softmax(dim=1)
        words = bags[network.tensor(strip.owners), network.tensor(strip.targets)]
        return network.surprise(states, strip.scored, strip.targets).sum(), -words.sum(), posterior

    def marginal_surprise(self, layout: Layout) -> tuple[torch.Tensor, torch.Tensor]:
        """Each reply's negative log-likelihood over equally likely latents, which have not seen it; its posterior."""
        strip, (posterior, memory) = layout.generation(), self.recognise(layout)
        surprises = torch.stack([self.surprise_under(latent, strip, memory) for latent in self.latents])
        return math.log(len(surprises)) - (-surprises).logsumexp(dim=0), posterior

    def surprise_under(self, latent: torch.Tensor, strip: Strip, memory: Memory) -> torch.Tensor:
        states, _ = self.network(strip, latent.expand(len(strip.slots), -1), memory)
        by_token = self.network.surprise(states, strip.scored, strip.targets)
        return by_token.new_zeros(len(strip.slots)).index_add(0, self.network.tensor(strip.owners), by_token)


def imbalance(posterior: torch.Tensor) -> torch.Tensor:
    """Summed over replies, and least when each is sure of its latent and a batch uses all latents alike.

    Without it, a small model soon sends every reply to the same few latents, and the others write untrained.
    """
    logs = posterior.log_softmax(dim=1)
    usage = logs.logsumexp(dim=0) - math.log(len(logs))
    unevenness = (usage.exp() * usage).sum() + math.log(len(usage))
    return len(logs) * unevenness - DOUBT_WEIGHT * (logs.exp() * logs).sum()

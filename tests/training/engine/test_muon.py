from copy import deepcopy

import torch
from torch import nn

from training.engine.muon import Muon


def test_matrices_move_as_under_torchs_muon_and_the_rest_as_under_adamw():
    torch.manual_seed(0)
    ours = nn.Sequential(nn.Embedding(40, 32), nn.Linear(32, 48))
    start, theirs = ours[1].weight.clone(), deepcopy(ours)
    optimisers = [
        Muon(ours, 0.01, bf16=False),
        torch.optim.Muon([theirs[1].weight], 0.01, weight_decay=0.01, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([theirs[0].weight, theirs[1].bias], 0.01, betas=(0.9, 0.98), weight_decay=0.01),
    ]
    for _ in range(3):
        for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            mine.grad = torch.randn_like(mine)
            other.grad = mine.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close([ours[0].weight, ours[1].bias], [theirs[0].weight, theirs[1].bias])
    assert (ours[1].weight - theirs[1].weight).norm() < 0.05 * (theirs[1].weight - start).norm()

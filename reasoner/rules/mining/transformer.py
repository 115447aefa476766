"""T_φ (§4.2): from a context ⟨type, relation, type⟩ to a distribution over bodies."""

import torch
from torch import Tensor, nn

WIDTH = 256


class RuleTransformer(nn.Module):
    """Two encoder and two decoder layers over 2R + 1 symbols: the directed relations, and `stop`.

    `stop` also opens a body and pads it. Contexts are numbered, and `contexts` is [contexts, 3].
    """

    def __init__(self, contexts: Tensor, types: int, usable: Tensor, length: int):
        """`usable` is [2R] whether a body may take each directed relation."""
        super().__init__()
        self.contexts, self.stop, self.length = contexts, len(usable), length
        self.usable = torch.cat([usable, torch.tensor([True])])
        self.relations = nn.Embedding(self.stop + 1, WIDTH)
        self.types = nn.Embedding(types, WIDTH)
        self.keys = nn.Parameter(torch.zeros(len(contexts), WIDTH))
        self.positions = nn.Parameter(torch.randn(3 + length, WIDTH))
        self.layers = nn.Transformer(WIDTH, 4, 2, 2, 2 * WIDTH, dropout=0.0, batch_first=True)
        self.output = nn.Linear(WIDTH, self.stop + 1)

    def log_mixing(self) -> Tensor:
        """[contexts] log π (Eq. 2 and 11, scaled as in Eq. 33), over the contexts of each relation."""
        heads, relations, tails = self.contexts.T
        scores = (self.keys * self.types(heads) * self.types(tails)).sum(1) / WIDTH**0.5
        totals = torch.zeros(self.stop).index_add(0, relations, scores.exp())
        return torch.as_tensor(scores - totals[relations].log())

    def log_probability(self, contexts: Tensor, bodies: Tensor) -> Tensor:
        """[bodies] for padded bodies of shape [bodies, length]."""
        tokens = self._next(contexts, bodies[:, :-1]).gather(2, bodies[:, :, None])[:, :, 0]
        stops = bodies == self.stop
        return tokens.masked_fill(stops.cumsum(1) > 1, 0).sum(1)

    @torch.no_grad()
    def sample(self, contexts: Tensor, random: torch.Generator) -> Tensor:
        """[contexts, length] one padded body for each. Equal prefixes are decoded once."""
        rows = contexts[:, None]
        for _ in range(self.length):
            distinct, places = rows.unique(dim=0, return_inverse=True)
            chances = self._next(distinct[:, 0], distinct[:, 1:])[:, -1].exp()
            drawn = torch.multinomial(chances[places], 1, generator=random)
            rows = torch.cat([rows, drawn.masked_fill((rows[:, 1:] == self.stop).any(1, True), self.stop)], 1)
        return rows[:, 1:]

    def _next(self, contexts: Tensor, prefixes: Tensor) -> Tensor:
        """[bodies, tokens + 1, symbols] the log-probability of each symbol after each part of a prefix."""
        distinct, places = contexts.unique(return_inverse=True)
        heads, relations, tails = self.contexts[distinct].T
        triples = torch.stack([self.types(heads), self.relations(relations), self.types(tails)], 1)
        memory = self.layers.encoder(triples + self.positions[:3]).index_select(0, places)
        tokens = nn.functional.pad(prefixes, (1, 0), value=self.stop)
        size = tokens.shape[1]
        inputs = self.relations(tokens) + self.positions[3 : 3 + size]
        causal = nn.Transformer.generate_square_subsequent_mask(size)
        logits = self.output(self.layers.decoder(inputs, memory, tgt_mask=causal, tgt_is_causal=True))
        allowed = self.usable.repeat(size, 1)
        allowed[0, self.stop] = False
        return torch.log_softmax(logits.masked_fill(~allowed, -torch.inf), 2)

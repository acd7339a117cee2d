"""BiDAF with R1 as it is usually written: the speed baseline, and the tests' oracle.

Every token is embedded, `nn.Dropout` draws a mask for each, `nn.LSTM` is bidirectional, and G is
built in full. Packing makes it exact under padding; `pack=False` is faster but reads the padding.
"""

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from nsqa.kg.relations import RELATIONS
from nsqa.model.readers.batch import MASKED, Reading


class Textbook(nn.Module):
    def __init__(self, vector_size, hidden=100, dropout=0.2, rho=2.0, pack=True):
        super().__init__()
        self.rho, self.pack, wide = rho, pack, 2 * hidden
        self.drop = nn.Dropout(dropout)
        self.project = nn.Linear(vector_size, hidden)
        self.letters = nn.Embedding(256, 20)
        self.convolve = nn.Conv1d(20, hidden, 7)
        self.highways = nn.ModuleList(nn.Linear(wide, 2 * wide) for _ in range(2))
        self.similarity = nn.Linear(3 * wide, 1)
        self.lstms = nn.ModuleList(
            nn.LSTM(size, hidden, batch_first=True, bidirectional=True)
            for size in (wide, 4 * wide, wide, 7 * wide)
        )
        self.start, self.end = nn.Linear(5 * wide, 1), nn.Linear(5 * wide, 1)

    def embed(self, words, rows):
        letters = self.letters(words.letters[rows.flatten()]).mT
        spelt = self.convolve(letters).max(-1).values.relu().view(*rows.shape, -1)
        x = torch.cat((self.project(words.vectors[rows].float()), spelt), -1)
        for highway in self.highways:
            change, gate = highway(x).chunk(2, -1)
            x = gate.sigmoid() * change.relu() + (1 - gate.sigmoid()) * x
        return self.drop(x)

    def lstm(self, number, x, mask):
        if not self.pack:
            return self.drop(self.lstms[number](x)[0])
        packed = pack_padded_sequence(x, mask.sum(1).cpu(), True, enforce_sorted=False)
        output = self.lstms[number](packed)[0]
        return self.drop(pad_packed_sequence(output, True, total_length=x.size(1))[0])

    def forward(self, batch):
        c_mask, q_mask = batch.context > 0, batch.question > 0
        c = self.lstm(0, self.embed(batch.words, batch.context), c_mask)
        q = self.lstm(0, self.embed(batch.words, batch.question), q_mask)
        related = batch.links.dense(len(RELATIONS), *c_mask.shape, q.size(1)).amax(0)

        w_c, w_q, w_cq = self.similarity.weight.view(3, -1)
        s = (c @ w_c)[:, :, None] + (q @ w_q)[:, None] + (c * w_cq) @ q.mT + self.similarity.bias
        s = (s + self.rho * related).masked_fill(~q_mask[:, None], MASKED)
        a = s.softmax(-1) @ q
        b = s.max(-1).values.masked_fill(~c_mask, MASKED).softmax(-1)[:, None] @ c
        g = torch.cat((c, a, c * a, c * b), -1)

        m = self.lstm(2, self.lstm(1, g, c_mask), c_mask)
        start = self.start(torch.cat((g, m), -1))[..., 0].masked_fill(~c_mask, MASKED)
        h = (start.softmax(-1)[:, None] @ m).expand_as(m)
        m2 = self.lstm(3, torch.cat((g, m, h, m * h), -1), c_mask)
        end = self.end(torch.cat((g, m2), -1))[..., 0].masked_fill(~c_mask, MASKED)
        return Reading(start, end)

    def twins(self, ours):
        """Each of this network's parameters, with its counterpart in nsqa's BiDAF."""
        embed = ours.embed
        modules = [
            (self.project, embed.project),
            (self.letters, embed.letters),
            (self.convolve, embed.convolve),
            *zip(self.highways, embed.highways, strict=True),
            (self.similarity, ours.similarity),
            *zip(self.lstms, (ours.encode, *ours.model, ours.model_end), strict=True),
            (self.start, ours.start),
            (self.end, ours.end),
        ]
        return [p for a, b in modules for p in zip(a.parameters(), b.parameters(), strict=True)]

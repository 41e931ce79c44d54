import torch


def softmax(x):
    powers = (x - x.amax(-1, keepdim=True)).exp()
    return powers / powers.sum(-1, keepdim=True)


def layer_norm(x):
    return (x - x.mean(-1, keepdim=True)) / torch.sqrt(x.var(-1, keepdim=True, unbiased=False) + 1e-5)


def attention(q, k, v):
    return softmax(q @ k.transpose(-1, -2) / q.shape[-1] ** 0.5) @ v


def cross_entropy(logits, labels):
    return (logits.logsumexp(-1) - logits[torch.arange(len(labels)), labels]).mean()

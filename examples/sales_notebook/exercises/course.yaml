title: A shop's sales
seed: an example
packages: [pandas, matplotlib]
data: [sales.csv]
exercises:
  sales: {points: 12}

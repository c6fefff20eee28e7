objective value: 7
a 1 (obj:3)

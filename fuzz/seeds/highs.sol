Model status
Optimal

# Primal solution values
Feasible
# Columns 3
a 1
b 0
c 2.5
# Rows 0

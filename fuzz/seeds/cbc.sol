Optimal - objective value 7
 0 a 1 -5
** 2 c 2.5 0

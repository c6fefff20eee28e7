Columns
 Index Status Lower Upper Primal Dual Name
 0 BS 0 inf 2.5 0 a
 1 LB 0 inf 0 9 b
 2 0 1 1 c
Rows

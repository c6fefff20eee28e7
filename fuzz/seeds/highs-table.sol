Columns
 Index Status Lower Upper Primal Dual Name
 0 BS 0 inf 2.5 0 a
Rows

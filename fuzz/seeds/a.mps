NAME t
ROWS
 N obj
 L c1
COLUMNS
 M 'MARKER' 'INTORG'
 x obj -1.5 c1 1
 y obj -2 c1 2
 M 'MARKER' 'INTEND'
RHS
 r c1 4
BOUNDS
 UP b x 3
 UP b y 3
ENDATA

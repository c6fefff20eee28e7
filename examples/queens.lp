\ Eight queens, none attacking another. With no objective, any feasible point will do.
Minimize
Subject To
 file_a: a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 = 1
 file_b: b1 + b2 + b3 + b4 + b5 + b6 + b7 + b8 = 1
 file_c: c1 + c2 + c3 + c4 + c5 + c6 + c7 + c8 = 1
 file_d: d1 + d2 + d3 + d4 + d5 + d6 + d7 + d8 = 1
 file_e: e1 + e2 + e3 + e4 + e5 + e6 + e7 + e8 = 1
 file_f: f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8 = 1
 file_g: g1 + g2 + g3 + g4 + g5 + g6 + g7 + g8 = 1
 file_h: h1 + h2 + h3 + h4 + h5 + h6 + h7 + h8 = 1
 rank_1: a1 + b1 + c1 + d1 + e1 + f1 + g1 + h1 = 1
 rank_2: a2 + b2 + c2 + d2 + e2 + f2 + g2 + h2 = 1
 rank_3: a3 + b3 + c3 + d3 + e3 + f3 + g3 + h3 = 1
 rank_4: a4 + b4 + c4 + d4 + e4 + f4 + g4 + h4 = 1
 rank_5: a5 + b5 + c5 + d5 + e5 + f5 + g5 + h5 = 1
 rank_6: a6 + b6 + c6 + d6 + e6 + f6 + g6 + h6 = 1
 rank_7: a7 + b7 + c7 + d7 + e7 + f7 + g7 + h7 = 1
 rank_8: a8 + b8 + c8 + d8 + e8 + f8 + g8 + h8 = 1
 rising_1: a7 + b8 <= 1
 rising_2: a6 + b7 + c8 <= 1
 rising_3: a5 + b6 + c7 + d8 <= 1
 rising_4: a4 + b5 + c6 + d7 + e8 <= 1
 rising_5: a3 + b4 + c5 + d6 + e7 + f8 <= 1
 rising_6: a2 + b3 + c4 + d5 + e6 + f7 + g8 <= 1
 rising_7: a1 + b2 + c3 + d4 + e5 + f6 + g7 + h8 <= 1
 rising_8: b1 + c2 + d3 + e4 + f5 + g6 + h7 <= 1
 rising_9: c1 + d2 + e3 + f4 + g5 + h6 <= 1
 rising_10: d1 + e2 + f3 + g4 + h5 <= 1
 rising_11: e1 + f2 + g3 + h4 <= 1
 rising_12: f1 + g2 + h3 <= 1
 rising_13: g1 + h2 <= 1
 falling_1: a2 + b1 <= 1
 falling_2: a3 + b2 + c1 <= 1
 falling_3: a4 + b3 + c2 + d1 <= 1
 falling_4: a5 + b4 + c3 + d2 + e1 <= 1
 falling_5: a6 + b5 + c4 + d3 + e2 + f1 <= 1
 falling_6: a7 + b6 + c5 + d4 + e3 + f2 + g1 <= 1
 falling_7: a8 + b7 + c6 + d5 + e4 + f3 + g2 + h1 <= 1
 falling_8: b8 + c7 + d6 + e5 + f4 + g3 + h2 <= 1
 falling_9: c8 + d7 + e6 + f5 + g4 + h3 <= 1
 falling_10: d8 + e7 + f6 + g5 + h4 <= 1
 falling_11: e8 + f7 + g6 + h5 <= 1
 falling_12: f8 + g7 + h6 <= 1
 falling_13: g8 + h7 <= 1
Binary
 a1 a2 a3 a4 a5 a6 a7 a8 b1 b2 b3 b4 b5 b6 b7 b8 c1 c2 c3 c4 c5 c6 c7 c8 d1 d2 d3 d4 d5 d6 d7 d8 e1
   e2 e3 e4 e5 e6 e7 e8 f1 f2 f3 f4 f5 f6 f7 f8 g1 g2 g3 g4 g5 g6 g7 g8 h1 h2 h3 h4 h5 h6 h7 h8
End

\ Share 20 lots among exactly four of eight made-up assets, for a return of 7% or more at the least
\ variance. An asset that is held gets from 2 to 10 lots.
Minimize
 variance: [ 8 bonds^2 + 136 gold^2 + 104 utilities^2 + 122 food^2 + 260 health^2 + 404 banks^2
   + 554 energy^2 + 730 software^2 - 32 gold*utilities - 40 gold*food - 56 gold*health - 88
   gold*banks - 72 gold*energy - 104 gold*software + 80 utilities*food + 112 utilities*health + 176
   utilities*banks + 144 utilities*energy + 208 utilities*software + 140 food*health + 220
   food*banks + 180 food*energy + 260 food*software + 308 health*banks + 252 health*energy + 364
   health*software + 396 banks*energy + 572 banks*software + 468 energy*software ] / 2
Subject To
 lots: bonds + gold + utilities + food + health + banks + energy + software = 20
 return: 0.1 bonds + 0.15 gold + 0.25 utilities + 0.25 food + 0.35 health + 0.4 banks + 0.45 energy
   + 0.6 software >= 7
 assets: hold_bonds + hold_gold + hold_utilities + hold_food + hold_health + hold_banks
   + hold_energy + hold_software = 4
 least_bonds: bonds - 2 hold_bonds >= 0
 most_bonds: bonds - 10 hold_bonds <= 0
 least_gold: gold - 2 hold_gold >= 0
 most_gold: gold - 10 hold_gold <= 0
 least_utilities: utilities - 2 hold_utilities >= 0
 most_utilities: utilities - 10 hold_utilities <= 0
 least_food: food - 2 hold_food >= 0
 most_food: food - 10 hold_food <= 0
 least_health: health - 2 hold_health >= 0
 most_health: health - 10 hold_health <= 0
 least_banks: banks - 2 hold_banks >= 0
 most_banks: banks - 10 hold_banks <= 0
 least_energy: energy - 2 hold_energy >= 0
 most_energy: energy - 10 hold_energy <= 0
 least_software: software - 2 hold_software >= 0
 most_software: software - 10 hold_software <= 0
General
 bonds gold utilities food health banks energy software
Binary
 hold_bonds hold_gold hold_utilities hold_food hold_health hold_banks hold_energy hold_software
End

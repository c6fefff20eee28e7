\ What to pack for a hike, within 11 kg and 35 litres.
Maximize
 use: 90 tent + 45 stove + 80 sleeping_bag + 35 camera + 25 rope + 30 lamp + 50 map + 15 chair + 12
   book + 55 raincoat + 14 meals + 20 water
Subject To
 weight: 2.4 tent + 1.1 stove + 1.3 sleeping_bag + 0.9 camera + 1.6 rope + 0.3 lamp + 0.1 map + 1.2
   chair + 0.4 book + 0.6 raincoat + 0.45 meals + water <= 11
 volume: 9 tent + 3 stove + 11 sleeping_bag + 2 camera + 4 rope + lamp + 0.5 map + 6 chair + book
   + 2.5 raincoat + meals + water <= 35
 cooking: meals - 8 stove <= 0
Bounds
 meals <= 8
 1 <= water <= 4
General
 meals water
Binary
 tent stove sleeping_bag camera rope lamp map chair book raincoat
End

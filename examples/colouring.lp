\ Colour a map of Australia with the fewest colours, so that neighbours differ.
Minimize
 colours: red + green + blue + gold
Subject To
 WA: WA_red + WA_green + WA_blue + WA_gold = 1
 NT: NT_red + NT_green + NT_blue + NT_gold = 1
 SA: SA_red + SA_green + SA_blue + SA_gold = 1
 QLD: QLD_red + QLD_green + QLD_blue + QLD_gold = 1
 NSW: NSW_red + NSW_green + NSW_blue + NSW_gold = 1
 VIC: VIC_red + VIC_green + VIC_blue + VIC_gold = 1
 TAS: TAS_red + TAS_green + TAS_blue + TAS_gold = 1
 WA_NT_red: WA_red + NT_red - red <= 0
 WA_NT_green: WA_green + NT_green - green <= 0
 WA_NT_blue: WA_blue + NT_blue - blue <= 0
 WA_NT_gold: WA_gold + NT_gold - gold <= 0
 WA_SA_red: WA_red + SA_red - red <= 0
 WA_SA_green: WA_green + SA_green - green <= 0
 WA_SA_blue: WA_blue + SA_blue - blue <= 0
 WA_SA_gold: WA_gold + SA_gold - gold <= 0
 NT_SA_red: NT_red + SA_red - red <= 0
 NT_SA_green: NT_green + SA_green - green <= 0
 NT_SA_blue: NT_blue + SA_blue - blue <= 0
 NT_SA_gold: NT_gold + SA_gold - gold <= 0
 NT_QLD_red: NT_red + QLD_red - red <= 0
 NT_QLD_green: NT_green + QLD_green - green <= 0
 NT_QLD_blue: NT_blue + QLD_blue - blue <= 0
 NT_QLD_gold: NT_gold + QLD_gold - gold <= 0
 SA_QLD_red: SA_red + QLD_red - red <= 0
 SA_QLD_green: SA_green + QLD_green - green <= 0
 SA_QLD_blue: SA_blue + QLD_blue - blue <= 0
 SA_QLD_gold: SA_gold + QLD_gold - gold <= 0
 SA_NSW_red: SA_red + NSW_red - red <= 0
 SA_NSW_green: SA_green + NSW_green - green <= 0
 SA_NSW_blue: SA_blue + NSW_blue - blue <= 0
 SA_NSW_gold: SA_gold + NSW_gold - gold <= 0
 SA_VIC_red: SA_red + VIC_red - red <= 0
 SA_VIC_green: SA_green + VIC_green - green <= 0
 SA_VIC_blue: SA_blue + VIC_blue - blue <= 0
 SA_VIC_gold: SA_gold + VIC_gold - gold <= 0
 QLD_NSW_red: QLD_red + NSW_red - red <= 0
 QLD_NSW_green: QLD_green + NSW_green - green <= 0
 QLD_NSW_blue: QLD_blue + NSW_blue - blue <= 0
 QLD_NSW_gold: QLD_gold + NSW_gold - gold <= 0
 NSW_VIC_red: NSW_red + VIC_red - red <= 0
 NSW_VIC_green: NSW_green + VIC_green - green <= 0
 NSW_VIC_blue: NSW_blue + VIC_blue - blue <= 0
 NSW_VIC_gold: NSW_gold + VIC_gold - gold <= 0
 TAS_uses_red: TAS_red - red <= 0
 TAS_uses_green: TAS_green - green <= 0
 TAS_uses_blue: TAS_blue - blue <= 0
 TAS_uses_gold: TAS_gold - gold <= 0
Binary
 red green blue gold WA_red WA_green WA_blue WA_gold NT_red NT_green NT_blue NT_gold SA_red SA_green
   SA_blue SA_gold QLD_red QLD_green QLD_blue QLD_gold NSW_red NSW_green NSW_blue NSW_gold VIC_red
   VIC_green VIC_blue VIC_gold TAS_red TAS_green TAS_blue TAS_gold
End

\ A week of shifts for five people. Each cost says how much someone dislikes that shift.
Minimize
 dislike: 2 ana_mon_day + 5 ana_mon_night + 5 ana_tue_day + 2 ana_tue_night + 3 ana_wed_day + 5
   ana_wed_night + 4 ana_thu_day + 5 ana_thu_night + ana_fri_day + 5 ana_fri_night + ana_sat_day + 4
   ana_sat_night + 3 ana_sun_day + 5 ana_sun_night + 2 ben_mon_day + 2 ben_mon_night + 4 ben_tue_day
   + 5 ben_tue_night + 5 ben_wed_day + 4 ben_wed_night + 4 ben_thu_day + 2 ben_thu_night + 2
   ben_fri_day + 2 ben_fri_night + 5 ben_sat_day + 4 ben_sat_night + ben_sun_day + ben_sun_night + 2
   cai_mon_day + 5 cai_mon_night + cai_tue_day + 3 cai_tue_night + cai_wed_day + 3 cai_wed_night + 4
   cai_thu_day + 5 cai_thu_night + 4 cai_fri_day + 4 cai_fri_night + 4 cai_sat_day + 5 cai_sat_night
   + 4 cai_sun_day + 2 cai_sun_night + 3 dev_mon_day + dev_mon_night + dev_tue_day + 2 dev_tue_night
   + 4 dev_wed_day + 2 dev_wed_night + 3 dev_thu_day + 4 dev_thu_night + 3 dev_fri_day + 4
   dev_fri_night + 5 dev_sat_day + 4 dev_sat_night + 5 dev_sun_day + 3 dev_sun_night + 5 eva_mon_day
   + 5 eva_mon_night + 4 eva_tue_day + 5 eva_tue_night + 2 eva_wed_day + 3 eva_wed_night
   + eva_thu_day + 3 eva_thu_night + 5 eva_fri_day + 2 eva_fri_night + 3 eva_sat_day + 5
   eva_sat_night + 5 eva_sun_day + 5 eva_sun_night
Subject To
 cover_mon_day: ana_mon_day + ben_mon_day + cai_mon_day + dev_mon_day + eva_mon_day = 2
 cover_mon_night: ana_mon_night + ben_mon_night + cai_mon_night + dev_mon_night + eva_mon_night = 1
 cover_tue_day: ana_tue_day + ben_tue_day + cai_tue_day + dev_tue_day + eva_tue_day = 2
 cover_tue_night: ana_tue_night + ben_tue_night + cai_tue_night + dev_tue_night + eva_tue_night = 1
 cover_wed_day: ana_wed_day + ben_wed_day + cai_wed_day + dev_wed_day + eva_wed_day = 2
 cover_wed_night: ana_wed_night + ben_wed_night + cai_wed_night + dev_wed_night + eva_wed_night = 1
 cover_thu_day: ana_thu_day + ben_thu_day + cai_thu_day + dev_thu_day + eva_thu_day = 2
 cover_thu_night: ana_thu_night + ben_thu_night + cai_thu_night + dev_thu_night + eva_thu_night = 1
 cover_fri_day: ana_fri_day + ben_fri_day + cai_fri_day + dev_fri_day + eva_fri_day = 2
 cover_fri_night: ana_fri_night + ben_fri_night + cai_fri_night + dev_fri_night + eva_fri_night = 1
 cover_sat_day: ana_sat_day + ben_sat_day + cai_sat_day + dev_sat_day + eva_sat_day = 2
 cover_sat_night: ana_sat_night + ben_sat_night + cai_sat_night + dev_sat_night + eva_sat_night = 1
 cover_sun_day: ana_sun_day + ben_sun_day + cai_sun_day + dev_sun_day + eva_sun_day = 2
 cover_sun_night: ana_sun_night + ben_sun_night + cai_sun_night + dev_sun_night + eva_sun_night = 1
 once_ana_mon: ana_mon_day + ana_mon_night <= 1
 once_ana_tue: ana_tue_day + ana_tue_night <= 1
 once_ana_wed: ana_wed_day + ana_wed_night <= 1
 once_ana_thu: ana_thu_day + ana_thu_night <= 1
 once_ana_fri: ana_fri_day + ana_fri_night <= 1
 once_ana_sat: ana_sat_day + ana_sat_night <= 1
 once_ana_sun: ana_sun_day + ana_sun_night <= 1
 once_ben_mon: ben_mon_day + ben_mon_night <= 1
 once_ben_tue: ben_tue_day + ben_tue_night <= 1
 once_ben_wed: ben_wed_day + ben_wed_night <= 1
 once_ben_thu: ben_thu_day + ben_thu_night <= 1
 once_ben_fri: ben_fri_day + ben_fri_night <= 1
 once_ben_sat: ben_sat_day + ben_sat_night <= 1
 once_ben_sun: ben_sun_day + ben_sun_night <= 1
 once_cai_mon: cai_mon_day + cai_mon_night <= 1
 once_cai_tue: cai_tue_day + cai_tue_night <= 1
 once_cai_wed: cai_wed_day + cai_wed_night <= 1
 once_cai_thu: cai_thu_day + cai_thu_night <= 1
 once_cai_fri: cai_fri_day + cai_fri_night <= 1
 once_cai_sat: cai_sat_day + cai_sat_night <= 1
 once_cai_sun: cai_sun_day + cai_sun_night <= 1
 once_dev_mon: dev_mon_day + dev_mon_night <= 1
 once_dev_tue: dev_tue_day + dev_tue_night <= 1
 once_dev_wed: dev_wed_day + dev_wed_night <= 1
 once_dev_thu: dev_thu_day + dev_thu_night <= 1
 once_dev_fri: dev_fri_day + dev_fri_night <= 1
 once_dev_sat: dev_sat_day + dev_sat_night <= 1
 once_dev_sun: dev_sun_day + dev_sun_night <= 1
 once_eva_mon: eva_mon_day + eva_mon_night <= 1
 once_eva_tue: eva_tue_day + eva_tue_night <= 1
 once_eva_wed: eva_wed_day + eva_wed_night <= 1
 once_eva_thu: eva_thu_day + eva_thu_night <= 1
 once_eva_fri: eva_fri_day + eva_fri_night <= 1
 once_eva_sat: eva_sat_day + eva_sat_night <= 1
 once_eva_sun: eva_sun_day + eva_sun_night <= 1
 rest_ana_tue: ana_mon_night + ana_tue_day <= 1
 rest_ana_wed: ana_tue_night + ana_wed_day <= 1
 rest_ana_thu: ana_wed_night + ana_thu_day <= 1
 rest_ana_fri: ana_thu_night + ana_fri_day <= 1
 rest_ana_sat: ana_fri_night + ana_sat_day <= 1
 rest_ana_sun: ana_sat_night + ana_sun_day <= 1
 rest_ben_tue: ben_mon_night + ben_tue_day <= 1
 rest_ben_wed: ben_tue_night + ben_wed_day <= 1
 rest_ben_thu: ben_wed_night + ben_thu_day <= 1
 rest_ben_fri: ben_thu_night + ben_fri_day <= 1
 rest_ben_sat: ben_fri_night + ben_sat_day <= 1
 rest_ben_sun: ben_sat_night + ben_sun_day <= 1
 rest_cai_tue: cai_mon_night + cai_tue_day <= 1
 rest_cai_wed: cai_tue_night + cai_wed_day <= 1
 rest_cai_thu: cai_wed_night + cai_thu_day <= 1
 rest_cai_fri: cai_thu_night + cai_fri_day <= 1
 rest_cai_sat: cai_fri_night + cai_sat_day <= 1
 rest_cai_sun: cai_sat_night + cai_sun_day <= 1
 rest_dev_tue: dev_mon_night + dev_tue_day <= 1
 rest_dev_wed: dev_tue_night + dev_wed_day <= 1
 rest_dev_thu: dev_wed_night + dev_thu_day <= 1
 rest_dev_fri: dev_thu_night + dev_fri_day <= 1
 rest_dev_sat: dev_fri_night + dev_sat_day <= 1
 rest_dev_sun: dev_sat_night + dev_sun_day <= 1
 rest_eva_tue: eva_mon_night + eva_tue_day <= 1
 rest_eva_wed: eva_tue_night + eva_wed_day <= 1
 rest_eva_thu: eva_wed_night + eva_thu_day <= 1
 rest_eva_fri: eva_thu_night + eva_fri_day <= 1
 rest_eva_sat: eva_fri_night + eva_sat_day <= 1
 rest_eva_sun: eva_sat_night + eva_sun_day <= 1
 least_ana: ana_mon_day + ana_mon_night + ana_tue_day + ana_tue_night + ana_wed_day + ana_wed_night
   + ana_thu_day + ana_thu_night + ana_fri_day + ana_fri_night + ana_sat_day + ana_sat_night
   + ana_sun_day + ana_sun_night >= 4
 most_ana: ana_mon_day + ana_mon_night + ana_tue_day + ana_tue_night + ana_wed_day + ana_wed_night
   + ana_thu_day + ana_thu_night + ana_fri_day + ana_fri_night + ana_sat_day + ana_sat_night
   + ana_sun_day + ana_sun_night <= 5
 least_ben: ben_mon_day + ben_mon_night + ben_tue_day + ben_tue_night + ben_wed_day + ben_wed_night
   + ben_thu_day + ben_thu_night + ben_fri_day + ben_fri_night + ben_sat_day + ben_sat_night
   + ben_sun_day + ben_sun_night >= 4
 most_ben: ben_mon_day + ben_mon_night + ben_tue_day + ben_tue_night + ben_wed_day + ben_wed_night
   + ben_thu_day + ben_thu_night + ben_fri_day + ben_fri_night + ben_sat_day + ben_sat_night
   + ben_sun_day + ben_sun_night <= 5
 least_cai: cai_mon_day + cai_mon_night + cai_tue_day + cai_tue_night + cai_wed_day + cai_wed_night
   + cai_thu_day + cai_thu_night + cai_fri_day + cai_fri_night + cai_sat_day + cai_sat_night
   + cai_sun_day + cai_sun_night >= 4
 most_cai: cai_mon_day + cai_mon_night + cai_tue_day + cai_tue_night + cai_wed_day + cai_wed_night
   + cai_thu_day + cai_thu_night + cai_fri_day + cai_fri_night + cai_sat_day + cai_sat_night
   + cai_sun_day + cai_sun_night <= 5
 least_dev: dev_mon_day + dev_mon_night + dev_tue_day + dev_tue_night + dev_wed_day + dev_wed_night
   + dev_thu_day + dev_thu_night + dev_fri_day + dev_fri_night + dev_sat_day + dev_sat_night
   + dev_sun_day + dev_sun_night >= 4
 most_dev: dev_mon_day + dev_mon_night + dev_tue_day + dev_tue_night + dev_wed_day + dev_wed_night
   + dev_thu_day + dev_thu_night + dev_fri_day + dev_fri_night + dev_sat_day + dev_sat_night
   + dev_sun_day + dev_sun_night <= 5
 least_eva: eva_mon_day + eva_mon_night + eva_tue_day + eva_tue_night + eva_wed_day + eva_wed_night
   + eva_thu_day + eva_thu_night + eva_fri_day + eva_fri_night + eva_sat_day + eva_sat_night
   + eva_sun_day + eva_sun_night >= 4
 most_eva: eva_mon_day + eva_mon_night + eva_tue_day + eva_tue_night + eva_wed_day + eva_wed_night
   + eva_thu_day + eva_thu_night + eva_fri_day + eva_fri_night + eva_sat_day + eva_sat_night
   + eva_sun_day + eva_sun_night <= 5
Binary
 ana_mon_day ana_mon_night ana_tue_day ana_tue_night ana_wed_day ana_wed_night ana_thu_day
   ana_thu_night ana_fri_day ana_fri_night ana_sat_day ana_sat_night ana_sun_day ana_sun_night
   ben_mon_day ben_mon_night ben_tue_day ben_tue_night ben_wed_day ben_wed_night ben_thu_day
   ben_thu_night ben_fri_day ben_fri_night ben_sat_day ben_sat_night ben_sun_day ben_sun_night
   cai_mon_day cai_mon_night cai_tue_day cai_tue_night cai_wed_day cai_wed_night cai_thu_day
   cai_thu_night cai_fri_day cai_fri_night cai_sat_day cai_sat_night cai_sun_day cai_sun_night
   dev_mon_day dev_mon_night dev_tue_day dev_tue_night dev_wed_day dev_wed_night dev_thu_day
   dev_thu_night dev_fri_day dev_fri_night dev_sat_day dev_sat_night dev_sun_day dev_sun_night
   eva_mon_day eva_mon_night eva_tue_day eva_tue_night eva_wed_day eva_wed_night eva_thu_day
   eva_thu_night eva_fri_day eva_fri_night eva_sat_day eva_sat_night eva_sun_day eva_sun_night
End

dist_man_MANS += man/keytop-verdicts.7

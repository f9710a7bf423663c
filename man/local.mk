dist_man_MANS += man/keytop.1
dist_man_MANS += man/keytop-verdicts.7
dist_man_MANS += man/keytop-recording.5

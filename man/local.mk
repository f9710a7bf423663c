dist_man_MANS += man/keytop-verdicts.7
dist_man_MANS += man/keytop-recording.5

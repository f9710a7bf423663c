-- Removes what any of the loads has made.
DROP PROCEDURE IF EXISTS keytop_load.run, keytop_load.step;
DROP TABLE IF EXISTS keytop_load.orders, keytop_load.counters;
DROP SCHEMA IF EXISTS keytop_load;

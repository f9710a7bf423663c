-- Counters are timed by the server's clock, as replies can come late and unevenly.
SELECT ms_ticks FROM sys.dm_os_sys_info;

-- Inserts of 100 rows a transaction under a BIGINT IDENTITY clustered key. Expect rightmost_leaf,
-- given several cores and more sessions than cores.
CREATE TABLE keytop_load.orders (
	id bigint IDENTITY CONSTRAINT PK_orders PRIMARY KEY CLUSTERED,
	customer_id int NOT NULL
);
GO
CREATE PROCEDURE keytop_load.step AS
BEGIN
	DECLARE @rows int = 0;

	BEGIN TRANSACTION;
	WHILE @rows < 100
	BEGIN
		INSERT INTO keytop_load.orders (customer_id) VALUES (@rows);
		SET @rows += 1;
	END;
	-- Where the database allows it, this takes the log flush out of the picture.
	COMMIT TRANSACTION WITH (DELAYED_DURABILITY = ON);
END;

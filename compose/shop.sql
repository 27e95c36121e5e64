-- The source of compose.yaml. It can be run twice.
IF DB_ID('shop') IS NULL CREATE DATABASE shop;
GO
USE shop;
GO
IF OBJECT_ID('orders') IS NULL
BEGIN
  CREATE TABLE orders (id int IDENTITY PRIMARY KEY, item nvarchar(50) NOT NULL, price decimal(9, 2) NOT NULL);
  INSERT INTO orders (item, price) VALUES (N'tea', 4.50), (N'teapot', 21.00);
END
GO

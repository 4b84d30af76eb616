"""`ac15 ddl` creates a script's tables in the target, and nothing else."""

import pytest
from sites import LEGACY, TARGET

MYSQLDUMP = r"""/*M!999999\- enable the sandbox mode */
-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)
--
-- Host: localhost    Database: shop
-- ------------------------------------------------------

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;
SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '';
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
USE `shop`;

DROP TABLE IF EXISTS `child`;
CREATE TABLE `child` (
  `id` int NOT NULL AUTO_INCREMENT,
  `parent_id` int DEFAULT NULL,
  `note` varchar(40) DEFAULT 'a;b -- it''s \' /* %s :x' COMMENT '备注；含;分号',
  PRIMARY KEY (`id`),
  CONSTRAINT `fk` FOREIGN KEY (`parent_id`) REFERENCES `parent` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4;

LOCK TABLES `child` WRITE;
/*!40000 ALTER TABLE `child` DISABLE KEYS */;
INSERT INTO `child` VALUES (1,NULL,'private; CREATE TABLE from_a_row (id int);');
REPLACE INTO `child` VALUES (2,NULL,'private; CREATE TABLE from_a_row (id int);');
UNLOCK TABLES;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER `t`
BEFORE INSERT ON `child` FOR EACH ROW BEGIN SET NEW.note = 'x'; END */;;
CREATE DEFINER=`root`@`localhost` PROCEDURE `p`()
BEGIN
  DROP TABLE kept;
  CREATE TABLE from_a_routine (id int);
END ;;
DELIMITER ;

DROP TABLE IF EXISTS `kept`;
CREATE TABLE `kept` (`other` int);
/*!50001 CREATE VIEW `v` AS SELECT 1 AS `id`*/;
CREATE TABLE `parent` (`id` int NOT NULL, PRIMARY KEY (`id`)) ENGINE=InnoDB;
CREATE TABLE `by;``year` (`id` int NOT NULL) ENGINE=InnoDB
/*!50100 PARTITION BY HASH (`id`)
PARTITIONS 2 */;
-- Dump completed on 2026-01-01  0:00:00
"""

NAVICAT = """/*
 Navicat Premium Data Transfer

 Source Server         : 测试库; it's local
 Date: 01/01/2026 00:00:00
*/

SET NAMES utf8mb4;
SET FOREIGN_KEY_CHECKS = 0;

-- ----------------------------
-- 用户表；don't drop
-- ----------------------------
DROP TABLE IF EXISTS `用户`;
CREATE TABLE `用户`  (
  `id` bigint(20) UNSIGNED NOT NULL COMMENT '主键', # it's the key;
  `名称` varchar(9) CHARACTER SET utf8 COLLATE utf8_general_ci NULL DEFAULT "未;知",
  `on` bit(1) NOT NULL DEFAULT b'0',
  PRIMARY KEY (`id`) USING BTREE
) ENGINE = InnoDB CHARACTER SET = utf8mb4 COMMENT = '用户（新）' ROW_FORMAT = Dynamic;

delimiter $$
CREATE PROCEDURE `p`()
BEGIN
  CALL q('$$');
  CREATE TABLE from_a_routine (id int);
END$$
DO 1$$
CREATE TABLE between_routines (id int)$$
delimiter //
CREATE TRIGGER t BEFORE INSERT ON `用户` FOR EACH ROW BEGIN SET NEW.id = 4 / 2; END
//
delimiter ;

create table if not exists 2026_账目 (id int) -- the last statement has no semicolon"""


@pytest.fixture
def ddl(blank):
    def run(script, **how):
        (blank.folder / "schema.sql").write_text(script, **{"encoding": "utf-8", **how})
        return blank.passes("ddl", "schema.sql", "--json").json

    return run


def tables(database):
    return {table for (table,) in database("SHOW TABLES")}


def test_the_built_in_schema_creates_its_database_and_a_rerun_keeps_the_rows(blank):
    blank.target(f"DROP DATABASE {TARGET}")
    first = blank.passes("ddl", "--json").json
    assert (len(first["created"]), first["existing"], first["skipped"]) == (10, [], [])
    blank.target(f"USE {TARGET}; INSERT INTO t_legacy_mapping VALUES (1, '😀')")
    assert blank.target.value("SELECT @@character_set_database") == "utf8mb4"
    assert blank.passes("ddl").out.startswith(f"{TARGET}, already there: t_user, t_legacy_mapping")
    assert blank.target.contents() == {"t_legacy_mapping": [("1", "😀")]}


def test_mysqldump_output_gives_its_tables_and_nothing_else(blank, ddl):
    blank.target("CREATE TABLE kept (id int); INSERT INTO kept VALUES (1)")
    report = ddl(MYSQLDUMP)
    assert (report["created"], report["existing"]) == (["child", "parent", "by;`year"], ["kept"])
    assert tables(blank.target) == {"child", "parent", "by;`year", "kept"}
    assert blank.target.contents() == {"kept": [("1",)]}
    assert blank.target("SHOW TRIGGERS") == blank.target("SHOW DATABASES LIKE 'shop'") == []
    assert "PARTITION BY HASH" in blank.target("SHOW CREATE TABLE `by;``year`")[0][1]
    assert "REFERENCES `parent`" in blank.target("SHOW CREATE TABLE child")[0][1]
    note = blank.target("SHOW FULL COLUMNS FROM child")[2]
    assert (note[5], note[8]) == ("a;b -- it's ' /* %s :x", "备注；含;分号")
    assert {"DROP TABLE IF EXISTS `kept`", "/*!50503 SET NAMES utf8mb4 */", "USE `shop`"} < {
        *report["skipped"]
    }
    assert "private" not in str(report)


def test_navicat_output_with_a_bom_and_crlf_gives_its_tables(blank, ddl):
    report = ddl(NAVICAT, encoding="utf-8-sig", newline="\r\n")
    assert report["created"] == ["用户", "between_routines", "2026_账目"]
    assert tables(blank.target) == set(report["created"])
    assert blank.target("INSERT INTO `用户` (id) VALUES (1); SELECT `名称` FROM `用户`") == [
        ("未;知",)
    ]
    assert len(report["skipped"]) == 6


def test_only_empty_tables_in_the_target_database_are_created(blank, ddl):
    blank.legacy("CREATE TABLE old (id int); INSERT INTO old VALUES (1)")
    skipped = [
        f"CREATE TABLE {LEGACY}.outside (id int)",
        f"CREATE TABLE {LEGACY}.filled SELECT 1",
        f"ALTER TABLE {LEGACY}.old ADD more int",
        "CREATE TEMPORARY TABLE passing (id int)",
        f"DROP DATABASE {LEGACY}",
    ]
    created = [
        "CREATE TABLE plain (id int, `select` int)",
        f"CREATE TABLE `{TARGET}`.`named` LIKE plain",
        "CREATE TABLE ranged (id int) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (9))",
    ]
    report = ddl(";\n".join(skipped + created))
    assert report["skipped"] == skipped
    assert tables(blank.target) == {"plain", "named", "ranged"}
    assert (tables(blank.legacy), blank.target.contents()) == ({"old"}, {})


def test_a_script_that_cannot_be_applied_is_named(blank):
    path = blank.folder / "core.sql"
    blank.setenv(AC15_CORE_DDL=path)
    assert f"{path} cannot be read" in blank.refuses(2, "ddl").err
    for content, message in (
        (b"", "has no CREATE TABLE statement"),
        (b"DROP TABLE t;", "has no CREATE TABLE statement"),
        (b"CREATE TABLE t (id int); CREATE TABLE u (a text COMMENT 'open);", "never closed"),
        (b"CREATE TABLE t (id no_such_type);", "t cannot be created"),
        ("CREATE TABLE t (id int COMMENT '主键');".encode("gbk"), "Save it as UTF-8"),
    ):
        path.write_bytes(content)
        refused = blank.refuses(2, "ddl").err
        assert refused.startswith(str(path))
        assert message in refused
        assert tables(blank.target) == set()

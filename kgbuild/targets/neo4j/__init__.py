"""Neo4j as a target: loads through the driver, and files for a bulk import."""

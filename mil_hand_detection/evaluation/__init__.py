"""The paper's experiments on any recording: `protocol.evaluate`, then `report.write_report`."""

"""Making a course (`scaffold`), proving it (`verify`, `mutation`) and handing it out (`release`)."""

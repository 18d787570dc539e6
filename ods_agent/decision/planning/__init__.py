"""Before any search: the route, the form of the question, the queries and the dates."""

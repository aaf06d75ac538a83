"""Tables, figures and the HTML page. They read run folders only."""

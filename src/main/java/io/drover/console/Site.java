package io.drover.console;

import io.drover.dialect.Failures;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.service.Jobs;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Every path of the console. A request passes the check of its origin, then the open paths, then the login. */
final class Site extends Handler.Abstract {
    private static final String API = "/api/";
    private static final Set<String> PAGES = Set.of("/", Login.PAGE, Hawtio.PATH + "/");

    private final Address address;
    private final Login login;
    private final Jobs jobs;
    private final StatusApi api;
    private @Nullable Jolokia jolokia;

    Site(Address address, Login login, Jobs jobs) {
        this.address = address;
        this.login = login;
        this.jobs = jobs;
        this.api = new StatusApi(jobs);
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        Reply reply;
        try {
            reply = screen(request, Request.getPathInContext(request));
        } catch (HttpException.RuntimeException e) {
            reply = Reply.text(e.getCode(), e.getReason());
        } catch (ConfigException e) {
            reply = Reply.text(HttpStatus.CONFLICT_409, Failures.sentence(e));
        } catch (DroverException e) {
            reply = Reply.text(HttpStatus.SERVICE_UNAVAILABLE_503, Failures.sentence(e));
        }
        reply.send(response, callback);
        return true;
    }

    private Reply screen(Request request, String path) throws Exception {
        boolean isPost = HttpMethod.POST.is(request.getMethod());
        if (!isPost && !HttpMethod.GET.is(request.getMethod()) && !HttpMethod.HEAD.is(request.getMethod())) {
            return Reply.text(HttpStatus.METHOD_NOT_ALLOWED_405, "Use GET or POST.")
                    .with("Allow", "GET, HEAD, POST");
        }
        Optional<String> objection = Origins.objection(request, address, !isPost && PAGES.contains(path));
        if (objection.isPresent()) {
            return Reply.text(HttpStatus.FORBIDDEN_403, objection.get());
        }
        if (isPost && path.equals(Login.PAGE)) {
            return login.logIn(request);
        }
        return switch (path) {
            case "/health/live" -> Health.live();
            case "/health/ready" -> Health.ready(jobs);
            case "/health" -> Health.details(jobs, login.admits(request));
            case "/metrics" -> Metrics.scrape(jobs);
            case Login.PAGE -> Assets.page("/login.html");
            case "/style.css", "/icon.svg" -> Assets.page(path);
            default -> login.admits(request) ? guarded(request, path, isPost) : refusal(path);
        };
    }

    private Reply guarded(Request request, String path, boolean isPost) throws Exception {
        if (isWithin(path, Jolokia.PATH)) {
            return jolokia().answer(request, path.substring(Jolokia.PATH.length()));
        }
        if (!isPost) {
            return get(request, path);
        }
        if (path.equals("/logout")) {
            return login.logOut(request);
        }
        return path.startsWith(API) ? api.act(path.substring(API.length()), jobOf(request)) : Reply.notFound();
    }

    private Reply get(Request request, String path) throws IOException {
        return switch (path) {
            case "/" -> Assets.page("/status.html");
            case API + "status" -> api.status();
            case API + "rejects" -> api.rejects(jobOf(request));
            case Hawtio.PATH -> Reply.redirect(Hawtio.PATH + "/");
            case Hawtio.PATH + "/auth/logout" -> login.logOut(request);
            default ->
                isWithin(path, Hawtio.PATH) ? Hawtio.get(path.substring(Hawtio.PATH.length())) : Assets.page(path);
        };
    }

    /** It has no Basic challenge: a browser would remember the answer, and send it along with other sites' requests. */
    private static Reply refusal(String path) {
        return path.startsWith(API) || isWithin(path, Jolokia.PATH)
                ? Reply.text(HttpStatus.UNAUTHORIZED_401, "Log in, or send the login as HTTP Basic.")
                        .with("WWW-Authenticate", "Cookie realm=\"Drover\"")
                : Reply.redirect(Login.PAGE);
    }

    private static boolean isWithin(String path, String folder) {
        return path.equals(folder) || path.startsWith(folder + "/");
    }

    private static String jobOf(Request request) {
        String job = Request.extractQueryParameters(request).getValue("job");
        if (job == null) {
            throw new HttpException.RuntimeException(HttpStatus.BAD_REQUEST_400, "Name a job: add ?job=NAME.");
        }
        return job;
    }

    /** Most services are never looked at through it, so it starts when it is first asked. */
    private synchronized Jolokia jolokia() {
        if (jolokia == null) {
            jolokia = new Jolokia();
        }
        return jolokia;
    }

    @Override
    protected synchronized void doStop() throws Exception {
        if (jolokia != null) {
            jolokia.close();
        }
        super.doStop();
    }
}
